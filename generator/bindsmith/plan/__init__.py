"""From contracts to typed call plans: what is reachable, and last its Python names. No C++ is written here."""
