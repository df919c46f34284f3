rules:
  lib::Shelf::discard: {destroys: item}
  lib::Shelf::make: {returns: owned, release_gil: true}
  lib::Shelf::show: {nullable: item}
