"""Plans the classes of containers, and the protocols of the ordinary classes that resemble them."""
