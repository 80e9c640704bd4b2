"""Tell a shop's other languages from the one being crawled."""

from dataclasses import dataclass, field

from zedbot_scrapy.urls.address import Address


@dataclass
class Languages:
    """A code in a URL proves little: `/it/` may sell computers. So a copy must differ from a known home."""

    home: set[str] = field(default_factory=set)
    """The codes in the start pages' URLs or else in the first product's, which may be the empty one."""
    declared: str = ""
    """The `lang` of the first product or, until there is one, of the start page."""
    foreign: set[str] = field(default_factory=set)

    def is_copy(self, address: Address) -> bool:
        code = address.language
        if not code or code in self.home:
            return False
        return code in self.foreign or any(self.home)

    def is_doubtful(self, address: Address) -> bool:
        code = address.language
        if not code or code in self.home:
            return False
        return code[:2] != self.declared[:2]

    def note_start(self, address: Address, declared: str | None) -> None:
        if address.language:
            self.home.add(address.language)
        if declared and not self.declared:
            self.declared = declared.lower()

    def note_product(self, address: Address, declared: str | None) -> None:
        if not self.home:
            self.home = {address.language}
            self.declared = (declared or "").lower()

    def note_page(self, address: Address, declared: str | None) -> None:
        is_other = address.language and self.home and address.language not in self.home
        if is_other and declared and declared.lower() != self.declared:
            self.foreign.add(address.language)
