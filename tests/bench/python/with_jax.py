import jax


def pair():
    return tuple(jax.random.uniform(key, (1 << 20,)) for key in jax.random.split(jax.random.key(0)))


@jax.jit
def add(x, y):
    return x + y


def plain(x, y):
    return y + x
