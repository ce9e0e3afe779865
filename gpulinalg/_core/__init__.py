"""What every function is made from. Each folder imports only those before it:
`array`, `exchange`, `calls`, `indexing`, `primitives`.
"""
