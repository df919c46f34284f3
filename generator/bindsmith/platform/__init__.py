"""All that the generator knows of Linux, ELF and the Itanium C++ ABI. A port to another system starts here."""
