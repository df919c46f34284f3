module: shop
headers: shop.h
sources: shop.c
frees: ["{shop,cart,ticket,tape,till}_free", cart_abandon, drawer_close]
rules:
  "{shop,cart,ticket}_*": {fails: result < 0, message: [shop_errmsg, shop_strerror]}
  shop_{live,logo_bytes}: {fails: false}
  "{ticket_references,cart_total}": {status: false}
  cart_new: {fails: result == NULL, code: 12}
  tape_status: {fails: result != TAPE_OK, message: tape_status_text}
  shop_audit: {fails: result == 5, status: true, message: '"five"'}
  shop_describe: {freed_by: {text: shop_release_memory}}
  shop_dump: {lengths: size, freed_by: shop_release_memory}
  shop_logo: {lengths: shop_logo_bytes}
  shop_motto: {text: return}
  shop_rename: {nullable: const char *, defaults: {flags: 4}, fails: false}
  curve: {lengths: {xs: points, ys: points}}
  grid::cells: {lengths: rows * cols}
  sized: {not_counts: size}
  wish: {nullable: data}
  label: {text: name}
  text_run: {fails: result > 2, message: strerror}
