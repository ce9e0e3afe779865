"""The multifrontal Cholesky factorisation: `tree` orders, `plan` lays out, `factor` computes."""
