"""The HTTP service: a thin caller of the facade, which holds no rules of racing."""
