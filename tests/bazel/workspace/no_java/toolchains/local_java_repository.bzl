"""No Java."""

def local_java_repository(**_kwargs):
    pass
