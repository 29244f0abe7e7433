"""Make small, plausible mistakes in an object. It knows the server's OpenAPI, and nothing of krender's tables."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

Schema = dict[str, Any]

TEXTS = ["", "a", "Upper", "has space", "under_score", "a.b", "a.b.c", "a/b", "example.com/a", "-a", "a-", "1a", "80", "0",
         "a" * 64, "a" * 254, "/abs", "../up", "a/../b", "*", "*.example.com", "50%", "150%", "0%", "10.1.2.3", "127.0.0.1",
         "10.1.2.3/33", "10.0.0.0/8", "::1", "http://example.com", "https://example.com/a?b", "None", "true", "a=b", "a:b",
         "5m", "1.5", "-1", "1Gi", "2024-01-01T00:00:00Z"]
INTEGERS = [-1, 0, 1, 2, 3, 31, 80, 101, 512, 644, 3601, 31000, 65535, 65536, 100001, 2**31 - 1, 2**31]
QUANTITIES = ["0", "-1", "1m", "0.5", "1", "3Mi", "100Gi", "1000", "1GB", "1 Gi"]
KEYS = ["a", "cpu", "memory", "storage", "gpu", "example.com/gpu", "hugepages-2Mi", "pods", "requests.cpu", "A b", "a/b/c", ".."]


@dataclass
class Place:
    """A value, what holds it, and the shape that it shares with others like it."""

    holder: Any
    key: str | int
    schema: Schema
    shape: str
    path: str


class Mutator:
    def __init__(self, definitions: dict[str, Schema], random: Random) -> None:
        self.definitions = definitions
        self.random = random
        self.seen: dict[str, dict[str, Any]] = {}
        self.mutated: dict[str, int] = {}

    def resolve(self, schema: Schema) -> Schema:
        reference = schema.get("$ref") or schema.get("allOf", [{}])[0].get("$ref")
        name = reference.rsplit("/", 1)[1] if reference else ""
        return self.definitions[name] | {"name": name} if name else schema

    def child(self, schema: Schema, key: str | int) -> Schema:
        inner = schema.get("items") if isinstance(key, int) else schema.get("properties", {}).get(key)
        inner = inner or schema.get("additionalProperties")
        return self.resolve(inner) if isinstance(inner, dict) else {}

    def places(self, value: Any, schema: Schema, shape: str, path: str) -> Iterator[Place]:
        keys: list[Any] = list(value) if isinstance(value, dict) else list(range(len(value))) if isinstance(value, list) else []
        for key in keys:
            if path or key not in ("apiVersion", "kind", "status"):
                step = key if key in schema.get("properties", {}) else "*"
                place = Place(value, key, self.child(schema, key), f"{schema.get('name', shape)}.{step}", f"{path}/{key}")
                yield place
                yield from self.places(value[key], place.schema, place.shape, place.path)

    def learn(self, seed: Any, schema: Schema) -> None:
        """Remember real values, to move them to other objects."""
        for place in self.places(seed, schema, "", ""):
            known = self.seen.setdefault(place.shape, {})
            if len(known) < 30 and len(text := json.dumps(place.holder[place.key])) < 2000:
                known[text] = place.holder[place.key]

    def invent(self, schema: Schema, shape: str, depth: int = 0) -> Any:
        choose = self.random.choice
        if shape in self.seen and self.seen[shape] and self.random.random() < 0.5 + 0.2 * depth:
            return copy.deepcopy(choose(list(self.seen[shape].values())))
        name, kind = schema.get("name", shape), schema.get("type")
        if "enum" in schema and self.random.random() < 0.7:
            return choose(schema["enum"])
        if "properties" in schema:
            wanted = [key for key in schema["properties"] if depth < 3 and (
                key in schema.get("required", []) or self.random.random() < 1 / len(schema["properties"]))]
            return {key: self.invent(self.child(schema, key), f"{name}.{key}", depth + 1) for key in wanted}
        if kind == "array":
            return [self.invent(self.child(schema, 0), f"{name}.*", depth + 1) for _ in range(choose([1, 1, 2]))]
        if kind == "object":
            return {choose(KEYS): self.invent(self.child(schema, "*"), f"{name}.*", depth + 1)}
        if name.endswith("Quantity"):
            return choose(QUANTITIES)
        if kind == "boolean":
            return choose([True, False])
        if kind in ("integer", "number") or (kind is None and choose([True, False])):
            return choose(INTEGERS)
        return choose(TEXTS)

    def mutate(self, seed: Any, schema: Schema) -> tuple[Any, str]:
        """A changed copy, and where it changed. Of a few places, it takes the shape that has been tried least."""
        mutant = copy.deepcopy(seed)
        places = list(self.places(mutant, schema, "", ""))
        place = min(self.random.choices(places, k=6), key=lambda it: self.mutated.get(it.shape, 0) / weight(it))
        self.mutated[place.shape] = self.mutated.get(place.shape, 0) + 1
        return mutant, f"{place.path}: {self.change(place)}"

    def change(self, place: Place) -> str:
        holder, key, roll = place.holder, place.key, self.random.random()
        value, name = holder[key], place.schema.get("name", place.shape)
        absent = [it for it in place.schema.get("properties", {}) if isinstance(value, dict) and it not in value]
        if roll < 0.12:
            del holder[key]
            return "removed"
        if roll < 0.15 and isinstance(key, str):
            renamed = self.random.choice([key[:-1], key.capitalize(), *KEYS])
            holder[renamed] = holder.pop(key)
            return f"renamed to {renamed}"
        if roll < 0.18:
            holder[key] = self.random.choice([str(value)[:20], 1, True, [value], {}, []])
        elif roll < 0.4 and isinstance(key, int):
            holder.append(copy.deepcopy(value))
            return "repeated"
        elif roll < 0.85 and absent:
            added = self.random.choice(absent)
            value[added] = self.invent(self.child(place.schema, added), f"{name}.{added}")
            return f"added {added}: {json.dumps(value[added])[:200]}"
        elif roll < 0.4 and isinstance(value, str):
            holder[key] = self.random.choice([value.lower(), value.upper(), value[:-1], f"{value} ", f"{value}_", f"{value}/"])
        else:
            holder[key] = self.invent(place.schema or {"type": "string"}, place.shape)
        return json.dumps(holder[key])[:200]


def weight(place: Place) -> int:
    """A struct stands for all the fields that could be added to it."""
    return 1 + len(place.schema.get("properties", {})) // 3
