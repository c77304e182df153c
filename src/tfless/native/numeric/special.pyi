import numpy as np

erf: np.ufunc
erfc: np.ufunc
atanh_of_erf: np.ufunc
erfc_from_gaussian: np.ufunc
log_gamma: np.ufunc
digamma: np.ufunc
lower_gamma: np.ufunc
upper_gamma: np.ufunc
scaled_bessel_i: np.ufunc
