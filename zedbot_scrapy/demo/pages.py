"""The demo shop's HTML."""

import json
from collections.abc import Iterable, Sequence
from html import escape

from zedbot_scrapy.demo.products import CATEGORIES, STORES, Product

PAGE_SIZE = 6
_TINTS = {"Moss": "#6b8f5e", "Rust": "#b7623c", "Slate": "#5c7085", "Sand": "#c9a96a", "Ink": "#34405e"}


def frame(title: str, content: str, head: str = "", language: str = "en") -> str:
    menu = "".join(f'<li><a href="/category/{name}">{name.title()}</a></li>' for name in CATEGORIES)
    return f"""<!doctype html>
<html lang="{language}"><head><meta charset="utf-8"><title>{escape(title)} | Demo Shop</title>
<link rel="stylesheet" href="/shop.css">{head}</head>
<body><header><a class="logo" href="/">Demo Shop</a><nav><ul>{menu}</ul></nav><a href="/cart">Cart</a></header>
<main>{content}</main>
<footer><p>Free delivery over €75.00</p><a href="/about">About</a> <a href="/logout">Log out</a></footer>
</body></html>"""


def tiles(products: Iterable[Product], suffix: str = "") -> str:
    entries = (
        f'<li class="tile"><a href="{product.path}{suffix}"><img src="/images/{product.number}-1.svg" alt="">'
        f'<span class="tile-name">{escape(product.name)}</span></a><span class="tile-price">€{product.price}</span>'
        f'<a class="quick" href="/cart/add?item={product.number}">Add to cart</a></li>'
        for product in products
    )
    return f'<ul class="tiles">{"".join(entries)}</ul>'


def links(name: str, targets: Iterable[tuple[str, object]]) -> str:
    anchors = " ".join(f'<a href="{escape(href)}">{label}</a>' for href, label in targets)
    return f'<nav class="{name}">{anchors}</nav>'


def product_content(product: Product, related: Sequence[Product]) -> str:
    name = escape(product.name)
    now = f"€{product.price}"
    price = f"<del>€{product.regular_price}</del> <ins>{now}</ins>" if product.regular_price else now
    stock = f"In stock ({product.stock} left)" if product.stock else "Out of stock"
    images = "".join(f'<img src="/images/{product.number}-{n}.svg" alt="{name}">' for n in (1, 2))
    facts = {"Brand": product.brand, "EAN": product.gtin, "Colour": product.colour, "Weight": f"{product.grams} g"}
    if not product.shows_gtin:
        del facts["EAN"]
    rows = "".join(f"<tr><th>{label}</th><td>{escape(value)}</td></tr>" for label, value in facts.items())
    stores = "".join(
        f"<h3>{store}</h3>{address}<p>{(product.stock * n) % 9} in store</p>"
        for n, (store, address) in enumerate(STORES, 1)
    )
    return f"""<ol class="breadcrumbs"><li><a href="/">Home</a></li>
<li><a href="/category/{product.category}">{product.category.title()}</a></li></ol>
<article class="product"><div class="gallery">{images}</div>
<div class="summary"><h1>{name}</h1><p class="code">Item code: {product.sku}</p>
<p class="price">{price}</p><p class="stock">{stock}</p>
<form method="post" action="/cart/add">{_size_choice(product)}<button>Add to cart</button></form>
<p class="description">The {name} comes in {product.colour.lower()}, and weighs {product.grams} grams.</p>
<table class="specs">{rows}</table></div>
<section id="stores">{stores}</section></article>
<aside><h2>You may also like</h2>{tiles(related)}</aside>"""


def _size_choice(product: Product) -> str:
    options = "".join(f"<option>{size} - €{product.price + more}</option>" for size, more in product.sizes.items())
    return options and f'<label>Size <select name="size">{options}</select></label>'


def scripted(content: str) -> str:
    """The same content as a JavaScript shop sends it: nothing shows until the script has run."""
    encoded = json.dumps(content.encode().hex())
    return f"""<div id="app"></div><noscript>Please enable JavaScript.</noscript><script>
setTimeout(() => {{
  const bytes = Uint8Array.from({encoded}.match(/../g), pair => parseInt(pair, 16));
  document.getElementById("app").innerHTML = new TextDecoder().decode(bytes);
}}, 20);
</script>"""


def picture(product: Product, view: int) -> str:
    shape = '<circle cx="100" cy="92" r="46"/>' if view == 1 else '<rect x="58" y="50" width="84" height="84" rx="14"/>'
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200"><rect width="200" height="200" fill="#f1ede6"/>'
        f'<g fill="{_TINTS[product.colour]}">{shape}<rect x="70" y="146" width="60" height="8" rx="4"/></g></svg>'
    )
