from shop.cart import Cart
from shop.receipt import receipt
from shop.shelves import shelves

cart = Cart()
cart.add("coffee", 2)
cart.add("honey")
print(shelves(), receipt(cart), sep="\n\n")
