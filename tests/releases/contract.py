"""The differences between two OpenAPI documents that would break a program written for the first."""

from math import inf

UPPER_LIMITS = ("maximum", "maxLength", "maxItems")
LOWER_LIMITS = ("minimum", "minLength", "minItems")


def breaks(released, current):
    found, routes = set(), _routes(current)
    for route, old in _routes(released).items():
        if new := routes.get(route):
            problems = [
                *(["needs a sign-in"] if _is_public(old) and not _is_public(new) else []),
                *_request_breaks(_request(released, old), _request(current, new)),
                *_reply_breaks(_replies(released, old), _replies(current, new)),
            ]
            found |= {f"{route}: {problem}" for problem in problems}
        else:
            found.add(f"{route}: is gone")
    return found


def _routes(document):
    return {f"{method.upper()} {path}": it for path, item in document["paths"].items() for method, it in item.items()}


def _is_public(operation):
    return {} in (operation.get("security") or [{}])


def _fields(document, schema, place, required):
    """Each value within `schema`, by a place such as `200.results[].id`."""
    schema = {**schema, **schema.get("allOf", [{}])[0]}
    if "$ref" in schema:
        schema |= document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    fields = {place: {**schema, "required": required}}
    if "items" in schema:
        fields |= _fields(document, schema["items"], f"{place}[]", False)
    for name, part in schema.get("properties", {}).items():
        fields |= _fields(document, part, f"{place}.{name}", name in schema.get("required", ()))
    return fields


def _request(document, operation):
    fields, body = {}, operation.get("requestBody", {})
    for given in operation.get("parameters", ()):
        fields |= _fields(document, given["schema"], f"{given['in']}:{given['name']}", given.get("required", False))
    for media_type, content in body.get("content", {}).items():
        fields |= _fields(document, content["schema"], media_type, body.get("required", False))
    return {place: field for place, field in fields.items() if not field.get("readOnly")}


def _replies(document, operation):
    fields = {}
    for status, reply in operation["responses"].items():
        if status.startswith("2") or status == "400":  # Every refusal has the fields of a 400.
            fields[status] = {"required": True}
            for content in reply.get("content", {}).values():
                fields |= _fields(document, content["schema"], status, True)
    return fields


def _request_breaks(old, new):
    for place, field in new.items():
        parent = place.rpartition(".")[0]
        if field["required"] and (not parent or parent in old) and not old.get(place, {}).get("required"):
            yield f"{place} is now required"
    for place, before in old.items():
        if (field := new.get(place)) is None:
            yield f"{place} is no longer taken"
        elif _takes_less(before, field):
            yield f"{place} takes fewer values"


def _takes_less(old, new):
    return (
        any(new.get(key) not in (None, old.get(key)) for key in ("type", "format", "pattern"))
        or (old.get("nullable") and not new.get("nullable"))
        or ("enum" in new and not ("enum" in old and set(old["enum"]) <= set(new["enum"])))
        or any(new.get(limit, inf) < old.get(limit, inf) for limit in UPPER_LIMITS)
        or any(new.get(limit, -inf) > old.get(limit, -inf) for limit in LOWER_LIMITS)
    )


def _reply_breaks(old, new):
    for place, before in old.items():
        if (field := new.get(place)) is None:
            yield f"{place} is gone"
        elif any(before.get(key) not in (None, field.get(key)) for key in ("type", "format")):
            yield f"{place} has another type"
        elif (before["required"] and not field["required"]) or (field.get("nullable") and not before.get("nullable")):
            yield f"{place} may now be missing or null"
