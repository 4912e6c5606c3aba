from uqdbench.cli.main import main

main()
