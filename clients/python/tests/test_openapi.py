"""Holds the client to the server's /openapi.json: every route, parameter and field that it names, and their types."""

import inspect
import re
from collections.abc import Callable
from datetime import date
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import httpx
import pytest

from recollect_client import Recollect, Space
from recollect_client import types as t

Schema = dict[str, Any]
METHODS = [(cls, f) for cls in (Recollect, Space) for f in vars(cls).values() if hasattr(f, "__wrapped__")]
SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object", NoneType: "null"}


@pytest.fixture(scope="module")
def spec(url: str) -> Schema:
    return httpx.get(f"{url}/openapi.json", trust_env=False).json()


def choices(spec: Schema, schema: Schema) -> dict[str, Schema]:
    """Returns what a schema allows, by JSON type."""
    if "$ref" in schema:
        return choices(spec, spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    if "anyOf" in schema:
        return {kind: s for choice in schema["anyOf"] for kind, s in choices(spec, choice).items()}
    return dict.fromkeys([schema["type"]] if isinstance(schema["type"], str) else schema["type"], schema)


def check(spec: Schema, hint: object, schema: Schema, at: str, *, reply: bool) -> None:
    """Checks that an argument's type allows no more than the schema, or a reply's type no less."""
    if hint is Any:
        return
    allowed, covered = choices(spec, schema), set()
    for one in get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]:
        base = get_origin(one) or one
        if is_typeddict(one):
            kind = "object"
        else:
            kind = "array" if base is list else "string" if base is Literal or issubclass(base, date) else SCALARS[base]
        assert kind in allowed, f"{at} is no {kind}"
        covered.add(kind)
        if base is Literal:
            assert set(get_args(one)) == set(allowed[kind]["enum"]) - {None}, at
        elif base is list:
            check(spec, get_args(one)[0], allowed[kind]["items"], f"{at}[]", reply=reply)
        elif is_typeddict(one):
            properties, required = allowed[kind]["properties"], set(allowed[kind].get("required", []))
            assert one.__required_keys__ <= required if reply else one.__required_keys__ == required, at
            for name, field in get_type_hints(one).items():
                assert name in properties, f"{at}.{name} is not in the document"
                check(spec, field, properties[name], f"{at}.{name}", reply=reply)
    assert not reply or covered == set(allowed), f"{at} may also be {set(allowed) - covered}"


@pytest.mark.parametrize(("cls", "method"), METHODS, ids=[f.__name__ for _, f in METHODS])
def test_a_method_matches_its_route(spec: Schema, cls: type, method: Callable[..., Any]) -> None:
    build = inspect.unwrap(method)
    hints, parameters = get_type_hints(build), inspect.signature(build).parameters.values()
    call = build(*["{}" for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD])
    path = "/".join(["/v1/spaces/{}" if cls is Space else "/v1", *call.path])
    operation = {re.sub(r"\{\w+\}", "{}", p): item for p, item in spec["paths"].items()}[path][call.method.lower()]

    documented = {p["name"] for p in operation.get("parameters", [])}
    assert {*call.query, *(["Idempotency-Key"] if call.idempotency_key else [])} <= documented
    assert (call.body is not None) == ("requestBody" in operation)
    if call.body is not None:
        body = choices(spec, operation["requestBody"]["content"]["application/json"]["schema"])["object"]
        options = get_type_hints(get_args(hints["options"])[0]) if "options" in hints else {}
        assert set(body.get("required", [])) <= set(call.body)
        assert {*call.body, *options} <= set(body["properties"])
        for name, hint in options.items():
            check(spec, hint, body["properties"][name], name, reply=False)

    (reply,) = get_args(hints["return"])
    if reply in (None, NoneType):
        assert "204" in operation["responses"]
        return
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    if inspect.isgeneratorfunction(method):
        page = choices(spec, schema)["object"]["properties"]
        assert ("next_cursor" in page) == ("cursor" in documented)
        schema = page["items"]["items"]
    check(spec, reply, schema, "reply", reply=True)


@pytest.mark.parametrize("hint", [t.NewMessage, t.Episode])
def test_what_is_sent_in_lists(spec: Schema, hint: type) -> None:
    check(spec, hint, spec["components"]["schemas"][hint.__name__], hint.__name__, reply=False)
