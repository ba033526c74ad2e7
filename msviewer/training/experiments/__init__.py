"""The experiments that each paper makes of its method, and each paper's own protocol."""
