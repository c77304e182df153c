"""From the dense IR to a program for the native engine.

`schedule` fuses ops into steps, and `chains` has some of those run depth first. `steps`, `products` and
`maps` write each as words, `weights` packs the constants, and `executable` gives the temporaries their memory
and fills in the sizes of each call.
"""
