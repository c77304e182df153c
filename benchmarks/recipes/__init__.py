"""How each workload is made. Weights are random, since only the form of the work matters."""
