"""Ways of adapting to damage, and one protocol for any damaged robot."""
