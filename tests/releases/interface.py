"""What programs can rely on, as lines of text that can be compared between releases.

Each part of the interface maps a name to its traits. A trait is an offer, which must stay,
except for `required`, which must not appear where a released program would leave it out.
"""

import inspect
import io
import re
from contextlib import redirect_stdout, suppress
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin, get_type_hints
from unittest.mock import patch

import typer

from mailtailor.cli import main
from mailtailor.settings import Settings

REQUIRED = "required"
STEP = " > "


def breaks(released, current):
    """What a program written against `released` would trip over."""
    found = [f"{name}: gone" for name in released if name not in current]
    for name, traits in current.items():
        now, before = set(traits.split()), set(released.get(name, "").split())
        found += [f"{name}: lost {trait}" for trait in sorted(before - now - {REQUIRED})]
        if REQUIRED in now - before and name.rpartition(STEP)[0] in released:
            found.append(f"{name}: now required")
    return found


def of_routes(api):
    document = api.ok("GET", "/openapi.json")
    schemas, found = document["components"]["schemas"], {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _note(found, route := f"{method.upper()} {path}")
            for parameter in operation.get("parameters", []):
                name = f"{route}{STEP}{parameter['in']} {parameter['name']}"
                _note(found, name, parameter.get("required") and REQUIRED)
                _note_schema(found, name, parameter["schema"], schemas, REQUIRED)
            body = operation.get("requestBody", {})
            _note(found, f"{route}{STEP}body", body.get("required") and REQUIRED)
            _note_content(found, f"{route}{STEP}body", body, schemas, REQUIRED)
            for status, answer in operation["responses"].items():
                _note(found, name := f"{route}{STEP}{status}")
                # Errors all have one form, which is noted once.
                name = name if status.startswith("2") else "errors"
                _note_content(found, name, answer, schemas, "always")
    return found


def of_methods(api):
    found = {}
    for method in api.ok("GET", "/v1/methods")["items"]:
        params = method["params"]
        _note_schema(found, method["name"], params, params.get("$defs", {}), REQUIRED)
    return found


def of_settings():
    schema, found = Settings.model_json_schema(), {}
    prefix = Settings.model_config["env_prefix"]
    _note_schema(found, prefix, schema, schema.get("$defs", {}), REQUIRED)
    return found


def of_commands():
    found = {}
    with patch.object(typer.Typer, "__call__", autospec=True) as run, patch("sys.argv", [""]):
        main()
    _note_command(found, "mailtailor", typer.main.get_command(run.call_args.args[0]))
    # `filter` does without Typer, so only its help tells what it takes.
    asked = patch("sys.argv", ["mailtailor", "filter", "--help"])
    with asked, redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main()
    for word in re.findall(r"(?<![\w-])--?[a-z][a-z-]*|MAILTAILOR_\w+", printed.getvalue()):
        _note(found, f"mailtailor filter{STEP}{word}")
    return found


def of_python(names):
    """Of those classes and functions, named as `module:attribute`, that can be imported."""
    found = {}
    for name in names:
        try:
            thing = resolve_name(name)
        except (ImportError, AttributeError):
            continue
        _note_signature(found, name, thing)
        for member in _own_members(thing):
            _note_signature(found, f"{name}.{member}", getattr(thing, member, None))
    return found


def _note(found, name, *traits):
    found[name] = " ".join(sorted({*found.get(name, "").split(), *filter(None, traits)}))


def _note_content(found, name, holder, schemas, if_required):
    for media_type, content in holder.get("content", {}).items():
        schema = content.get("schema", {})
        _note_schema(found, f"{name}{STEP}{media_type}", schema, schemas, if_required)


def _note_schema(found, name, schema, schemas, if_required):
    """The names of schemas are left out, since no request or answer holds them."""
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    values = schema.get("enum", [schema["const"]] if "const" in schema else [])
    _note(found, name, schema.get("type"), *(f"={value}" for value in values))
    for option in (*schema.get("anyOf", []), *schema.get("oneOf", []), *schema.get("allOf", [])):
        _note_schema(found, name, option, schemas, if_required)
    for field, inner in schema.get("properties", {}).items():
        _note(found, f"{name}{STEP}{field}", field in schema.get("required", []) and if_required)
        _note_schema(found, f"{name}{STEP}{field}", inner, schemas, if_required)
    for keyword in ("items", "additionalProperties"):
        if isinstance(inner := schema.get(keyword), dict):
            _note_schema(found, f"{name}{STEP}*", inner, schemas, if_required)


def _note_command(found, name, command):
    _note(found, name)
    hints = get_type_hints(command.callback) if command.callback else {}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in arguments:
            spellings, form = [f"argument {arguments.index(parameter)}"], None
        else:
            spellings = parameter.opts + parameter.secondary_opts
            form = "flag" if parameter.is_flag else "value"
        many = parameter.multiple or parameter.nargs == -1
        choices = [f"={choice}" for choice in _choices(hints.get(parameter.name))]
        # Some variables are read by the command itself, and only named in its help.
        variables = re.findall(r"MAILTAILOR_\w+", f"{parameter.envvar} {parameter.help}")
        traits = form, many and "many", parameter.required and REQUIRED, *choices, *variables
        for spelling in spellings:
            _note(found, f"{name}{STEP}{spelling}", *traits)
    for word, inner in getattr(command, "commands", {}).items():
        _note_command(found, f"{name} {word}", inner)


def _choices(hint):
    """From the annotation, since each version of Typer keeps them in another place."""
    if get_origin(hint) is Literal:
        return get_args(hint)
    return [choice for inner in get_args(hint) for choice in _choices(inner)]


def _own_members(thing):
    """Not those that scikit-learn supplies or generates, which vary with its version."""
    ours = [base for base in getattr(thing, "__mro__", []) if base.__module__.startswith("tpn2")]
    names = {name for base in ours for name in vars(base)}
    return sorted(name for name in names if not re.fullmatch(r"_.*|set_\w+_request", name))


def _note_signature(found, name, thing):
    _note(found, name, callable(thing) and "callable")
    if not callable(thing):
        return
    for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
        kind = parameter.kind
        by_place = kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        by_name = kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        required = (by_place or by_name) and parameter.default is parameter.empty
        traits = by_place and f"position={place}", by_name and "keyword", required and REQUIRED
        _note(found, f"{name}{STEP}{parameter.name}", *traits)
