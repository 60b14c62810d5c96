"""Speed, memory and quality against other tools. `make benchmark` runs them all."""
