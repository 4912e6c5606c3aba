from uqdbench.cli import main

main()
