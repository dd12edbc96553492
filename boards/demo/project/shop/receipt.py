from shop.cart import Cart
from shop.catalogue import PRODUCTS
from shop.money import euros


def receipt(cart: Cart) -> str:
    lines = [f"{quantity} x {PRODUCTS[item].name}" for item, quantity in cart.quantities.items()]
    total = cart.total()
    return "\n".join([*lines, f"Total: {euros(total)}"])
