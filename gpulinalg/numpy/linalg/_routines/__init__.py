"""The factorisations on stacks of matrices of any size, which NumPy's and SciPy's functions share."""
