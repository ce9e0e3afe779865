"""Products and Fourier transforms, which the backend runs whole."""
