"""Report a reference to a part that its object lacks: a key, a Service's port or a Gateway's listener."""

import re
from collections.abc import Iterator, Sequence
from posixpath import normpath

from krm.sdk import Resource, ResourceList, did_you_mean
from krm.sdk.cluster import (
    Path,
    Reference,
    Suggestion,
    dig,
    is_filled_in_the_cluster,
    maps_at,
    string_map,
    text_at,
    texts_with,
)

# In the name of an annotation or a label, these ask a controller to add keys.
_FILLERS = ("inject", "secret-generator", "secretgen", "service-account.name", "copyFrom")
_MOUNTED = (("volumes", "configMap"), ("volumes", "secret"))
# Beside a Secret's name, charts take the names of its keys so. An `accessKey` or an `apiKey` is a credential.
_KEY_OF_A_KEY = re.compile(r"(?i)(?:^existing\w+|user|username|(?<!replication)password)Key$")
_KEYS_OF_A_SECRET = ("existingSecret", "existingSecretName", "secretName")


def check_parts(
    reference: Reference, sources: Sequence[Resource], items: ResourceList, *, is_guess: bool = False
) -> None:
    """`sources` are the items that are the reference's target, or that have an operator make it."""
    if len(sources) > 1 and reference.target.kind in ("ConfigMap", "Secret"):
        has_same_keys = len({frozenset(_keys_of(each)) for each in sources}) == 1
        sources = sources[:1] if has_same_keys else sources  # whichever is applied last
    if len(sources) == 1 and reference.target.kind in ("ConfigMap", "Secret"):
        _check_sub_paths(reference, sources[0], items)
    if len(sources) != 1 or len(reference.entry) < 2:
        return
    if reference.target.kind in ("ConfigMap", "Secret"):
        _check_keys(reference, sources[0], items, is_guess)
    elif (sources[0].group, sources[0].kind) == ("", "Service"):
        _check_port(reference, sources[0], items)
    elif sources[0].kind == "Gateway":
        _check_listener(reference, sources[0], items)


def _check_keys(reference: Reference, source: Resource, items: ResourceList, is_guess: bool) -> None:
    fields: list[Path] = [
        ("key",),
        *(("items", n, "key") for n in range(len(maps_at(reference.entry, "items")))),
    ]
    conventional = list(_conventional_keys(reference))
    fields += conventional
    wanted = [
        (field, key) for field in fields if (key := text_at(reference.entry, *field)) and "$" not in key
    ]
    keys = _keys_of(source) if wanted else []
    for field, key in wanted if keys else ():
        if key in keys:
            continue
        help = did_you_mean(key, keys, f"it has {', '.join(keys[:8])}")
        is_unsure = is_guess or field in conventional
        if is_guess and not isinstance(help, Suggestion) and not _names_its_kind(reference):
            continue
        # What is only guessed to name a key may be a credential, so the message shows only a near miss.
        is_shown = not is_unsure or isinstance(help, Suggestion)
        what = f'the key "{key}"' if is_shown else f"the key that {field[-1]} names"
        message = f"{reference.owner} reads {what}, which the {_title(reference)} lacks"
        _report("key-missing", reference, field, message, help, items, is_guess=is_unsure)


def _names_its_kind(reference: Reference) -> bool:
    return reference.target.kind.lower() in repr(reference.field[-2:]).lower()


def _title(reference: Reference) -> str:
    return f"{reference.target.kind} {reference.target.full_name}"


def _conventional_keys(reference: Reference) -> Iterator[Path]:
    if reference.is_in_values and reference.field[-1] in _KEYS_OF_A_SECRET:
        for path in ((), ("secretKeys",)):
            keys = string_map(dig(reference.entry, *path))
            yield from ((*path, key) for key in keys if _KEY_OF_A_KEY.search(key))


def _check_sub_paths(reference: Reference, source: Resource, items: ResourceList) -> None:
    """For a `subPath` that the volume lacks, the kubelet mounts an empty folder."""
    owner, entry = reference.owner, reference.entry
    mounts = [
        (at, path)
        for at in _sub_path_fields(reference)
        if (path := normpath(text_at(owner.body, *at)).removeprefix("..data/")) != "." and "{{" not in path
    ]
    files = [normpath(text_at(each, "path")) for each in maps_at(entry, "items")] or (
        _keys_of(source) if mounts else []
    )
    for at, path in mounts if files and "$" not in "".join(files) else ():
        if "$" not in path and not any(f"{each}/".startswith(f"{path}/") for each in files):
            message = f'{owner} mounts the file "{path}", which the {_title(reference)} lacks'
            help = did_you_mean(path, files, f"it has {', '.join(files[:8])}")
            _report("key-missing", reference._replace(field=at), at[-1:], message, help, items)


def _sub_path_fields(reference: Reference) -> Iterator[Path]:
    body, field = reference.owner.body, reference.field
    if reference.is_in_values and "persistence" in field:  # app-template has the mounts within the volume
        yield from (
            (*field[:-1], *path) for path, _ in texts_with("", reference.entry) if path[-1] == "subPath"
        )
    elif field[-4::2] in _MOUNTED:
        spec, volume = field[:-4], text_at(body, *field[:-2], "name")
        yield from (
            (*spec, kind, number, "volumeMounts", index, "subPath")
            for kind in ("initContainers", "containers")
            for number, container in enumerate(maps_at(body, *spec, kind))
            for index, mount in enumerate(maps_at(container, "volumeMounts"))
            if mount.get("name") == volume
        )


def _keys_of(source: Resource) -> list[str]:
    """Return the keys of a ConfigMap or Secret, or none if only the cluster knows them."""
    body, spec = source.body, source.body.get("spec")
    if source.kind in ("ConfigMap", "Secret"):
        marks = " ".join((*source.annotations, *source.labels))
        if is_filled_in_the_cluster(source) or any(each in marks for each in _FILLERS):
            return []
        maps = [body.get("data"), body.get("stringData"), body.get("binaryData")]
    elif source.kind == "SealedSecret":
        maps = [dig(spec, "encryptedData"), dig(spec, "template", "data")]
    elif source.kind == "ExternalSecret":
        template = dig(spec, "target", "template")
        maps = [dig(template, "data")]
        if dig(template, "templateFrom") or text_at(spec, "target", "creationPolicy") == "Merge":
            return []
        if not maps[0] or text_at(template, "mergePolicy") == "Merge":
            if dig(spec, "dataFrom"):
                return []
            maps.append({text_at(each, "secretKey"): "" for each in maps_at(spec, "data")})
    else:
        return []
    keys = [key for each in maps for key in string_map(each)]
    return [] if any("$" in key or "{{" in key for key in keys) else keys


def _check_port(reference: Reference, service: Resource, items: ResourceList) -> None:
    ports = maps_at(service.body, "spec", "ports") if is_for_nginx(reference.owner) else []
    also_found = [text_at(each, "targetPort") for each in ports]
    for field in (("port",), ("port", "number"), ("port", "name")):
        port = text_at(reference.entry, *field)
        if port and port not in also_found and (help := missing_port(service, port)):
            message = f"{reference.owner} sends to the port {port}, which {service} lacks"
            _report("port-missing", reference, field, message, help, items)


def is_for_nginx(route: Resource) -> bool:
    """Return whether ingress-nginx serves a route. It falls back on a Service's `targetPort`."""
    marks = route.annotations
    name = text_at(route.body, "spec", "ingressClassName") or marks.get("kubernetes.io/ingress.class", "")
    return "nginx" in name or any(key.startswith("nginx.ingress.") for key in marks)


def missing_port(service: Resource, port: str) -> str:
    """Return help if a Service has no port of this name or number."""
    ports = maps_at(service.body, "spec", "ports")
    known = [text_at(each, "port" if port.isdecimal() else "name") for each in ports]
    is_external = text_at(service.body, "spec", "type") == "ExternalName"
    if port in known or not ports or is_external or "$" in "".join((port, *known)):
        return ""
    if meant := next((each for each in ports if text_at(each, "targetPort") == port), None):
        return f"that is its targetPort; use its port, {text_at(meant, 'port')}"
    return f"it has {', '.join(filter(None, known))}" if any(known) else "its ports have no names"


def _check_listener(reference: Reference, gateway: Resource, items: ResourceList) -> None:
    name = text_at(reference.entry, "sectionName")
    names = [text_at(each, "name") for each in maps_at(gateway.body, "spec", "listeners")]
    if name and names and name not in names and "$" not in "".join((name, *names)):
        message = f'{reference.owner} attaches to the listener "{name}", which {gateway} lacks'
        help = did_you_mean(name, names, f"it has {', '.join(names)}")
        _report("port-missing", reference, ("sectionName",), message, help, items)


def _report(
    code: str,
    reference: Reference,
    field: Path,
    text: str,
    help: str,
    items: ResourceList,
    is_guess: bool = False,
) -> None:
    field = (*reference.field[:-1], *field)
    is_parked = text_at(reference.owner.body, "spec", "replicas") == "0" and not isinstance(help, Suggestion)
    # One edit of the target mends all the references to a part that it lacks.
    cause = f"{reference.target} {text_at(reference.owner.body, *field)}"
    is_suspicion = is_parked or is_guess
    items.warn(
        code, text, help=help, resource=reference.owner, field=field, cause=cause, is_suspicion=is_suspicion
    )
