import os
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path


class Table(str, Enum):
    ORDERS = "orders"
    CUSTOMERS = "customers"
    RETURNS = "returns"

    @property
    def buckets(self):
        return {Table.RETURNS: 12}.get(self, 8)


@dataclass(frozen=True)
class Config:
    env: str
    key: str = "customer_id"
    root: Path = field(default=Path("lake"))

    def name(self, table: Table) -> str:
        return "_".join([self.env, table.value])

    def path(self, table: Table) -> str:
        return os.path.abspath(self.root / self.env / table.name.lower())
