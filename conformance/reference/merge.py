"""The merge. Every input is held in memory, and is known by its position in the list of inputs."""

from collections import defaultdict
from dataclasses import dataclass, field

from .identity_stage import keys
from .index import MODULES, SECTIONS, TARGETS, Item, slots
from .merge_keys import Input
from .registry import VERSIONS
from .schema_stage import version_key
from .strict_json import Json, read, write
from .supersede import outdated_units, without
from .validate import validate

PRODUCER = {"name": "sqllr-batch", "version": "0.1.0"}

# The appearances of one object, in the order of the inputs.
Copies = list[tuple[Input, Item]]


@dataclass
class Outcome:
    """The merged bytes with their ledger, or else the codes of the refusal."""

    output: bytes | None = None
    refusal: set[str] = field(default_factory=set)
    ledger: list[Json] = field(default_factory=list)
    set_aside: dict[int, str] = field(default_factory=dict)
    superseded: list[Json] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Options:
    created_at: str | None = None
    keep_going: bool = False
    supersede: bool = False


def merge(documents: list[bytes], options: Options, producer: Json = PRODUCER) -> Outcome:
    faults = {number: codes for number, data in enumerate(documents) if (codes := validate(data))}
    inputs = [Input(number, read(data)) for number, data in enumerate(documents) if number not in faults]
    refusal = {code for codes in faults.values() for code in codes}
    set_aside = {}
    if options.keep_going:
        set_aside = {number: min(codes) for number, codes in faults.items()}
        while found := conflicted_inputs(as_merged(inputs, options)):
            set_aside |= found
            inputs = [each for each in inputs if each.number not in found]
        refusal = set() if inputs else refusal | set(set_aside.values())
    elif not refusal:
        refusal = {code for code, find in CONFLICTS.items() if find(as_merged(inputs, options))}
    if refusal:
        return Outcome(refusal=refusal, set_aside=set_aside)

    header = merged_header(inputs, producer, options.created_at)
    objects = gather(as_merged(inputs, options))
    sections = numbered_sections(objects, header["modules"])
    output = write({"specVersion": VERSIONS["specVersion"], "header": header, **sections})
    if validate(output):
        return Outcome(refusal={"MERGE_INVALID_RESULT"}, set_aside=set_aside)
    outcome = Outcome(output, ledger=ledger(objects), set_aside=set_aside)
    for each, unit, later in outdated_units(inputs):
        if options.supersede:
            outcome.superseded.append({"input": each.number, "id": unit["id"], "by": later})
        else:
            outcome.warnings.add("MERGE_OUTDATED_UNIT")
    return outcome


def as_merged(inputs: list[Input], options: Options) -> list[Input]:
    outdated = {unit for _, unit, _ in outdated_units(inputs)} if options.supersede else set()
    return [without(each, outdated.intersection(each.index.items)) for each in inputs]


def kind_conflicts(inputs: list[Input]) -> set[int]:
    """The inputs that give a specific kind to an endpoint that gets more than one."""
    givers: dict[str, dict[int, str]] = defaultdict(dict)
    for each in inputs:
        for relation in each.index.each("relation"):
            if relation["kind"] != "RELATION":
                givers[each.key(relation)][each.number] = relation["kind"]
    return {number for kinds in givers.values() if len(set(kinds.values())) > 1 for number in kinds}


def unit_conflicts(inputs: list[Input]) -> set[int]:
    """The inputs that hold a unit which has no carrier."""
    carriers = find_carriers(inputs)
    return {each.number for each in inputs if not each.contents.keys() <= carriers.keys()}


CONFLICTS = {"MERGE_KIND_CONFLICT": kind_conflicts, "MERGE_UNIT_CONFLICT": unit_conflicts}


def find_carriers(inputs: list[Input]) -> dict[str, Input]:
    """For each unit, the first input whose content includes that of all the others, if there is one."""
    carriers: dict[str, Input] = {}
    for each in inputs:
        for unit, content in each.contents.items():
            if all(other.contents[unit] <= content for other in inputs if unit in other.contents):
                carriers.setdefault(unit, each)
    return carriers


def conflicted_inputs(inputs: list[Input]) -> dict[int, str]:
    set_aside: dict[int, str] = {}
    for code, find in CONFLICTS.items():
        # An input that leaves may have been the carrier of another unit, so one round is not enough.
        while found := find([each for each in inputs if each.number not in set_aside]):
            set_aside |= dict.fromkeys(found, code)
    return set_aside


def merged_header(inputs: list[Input], producer: Json, created_at: str | None) -> Json:
    headers = [each.index.document["header"] for each in inputs]
    embeddings = {header["sourceEmbedding"] for header in headers}
    return {
        "registryVersion": max((header["registryVersion"] for header in headers), key=version_key),
        "producer": producer,
        "modules": sorted({module for header in headers for module in header["modules"]}),
        "sourceEmbedding": embeddings.pop() if len(embeddings) == 1 else "MIXED",
    } | ({"createdAt": created_at} if created_at else {})


def gather(inputs: list[Input]) -> list[Copies]:
    """The objects of the result, in their final order."""
    carriers = find_carriers(inputs)
    objects: dict[str | Item, Copies] = defaultdict(list)
    for section in SECTIONS:
        for each in inputs:
            for item in (item for item in each.index.items if item.section == section):
                owner = each.owner(item)
                if owner is None:
                    objects[each.key(item)].append((each, item))
                elif carriers[each.key(owner)] is each:
                    # Content is a multiset, so equal owned objects stay apart.
                    objects[item].append((each, item))
    return list(objects.values())


def numbered_sections(objects: list[Copies], modules: list[str]) -> dict[str, list[Json]]:
    absent = {section for module, section in MODULES.items() if module not in modules}
    sections: dict[str, list[Json]] = {section: [] for section in SECTIONS if section not in absent}
    refs = {each.key(item): ref for ref, copies in enumerate(objects) for each, item in copies}
    for ref, copies in enumerate(objects):
        each, item = copies[0]
        data = each.with_keys(item) | {"ref": ref}
        for path in TARGETS[item.sort]:
            for holder, name in slots(data, path):
                holder[name] = refs[holder[name]]
        for _, other in copies[1:]:
            absorb(data, other)
        sections[item.section].append(data)
    return sections


def absorb(data: Json, other: Item) -> None:
    """Adds what a later copy of a unit or an endpoint knows. Copies of any other object are equal."""
    if "text" in other:
        data["text"] = other["text"]
    if other.section == "endpoints":
        if data["kind"] == "RELATION":
            data["kind"] = other["kind"]
        unite(data, other.data, "bases")
        for segment, other_segment in zip(data["name"], other["name"], strict=True):
            unite(segment, other_segment, "bare")
            unite(segment, other_segment, "quoted")


def unite(data: Json, other: Json, name: str) -> None:
    if name in other:
        data[name] = sorted({*data.get(name, []), *other[name]})


def ledger(objects: list[Copies]) -> list[Json]:
    entries = []
    for copies in objects:
        specific = [(each, item) for each, item in copies if item.get("kind") != "RELATION"]
        if 0 < len(specific) < len(copies):
            each, item = specific[0]
            entry = {"id": item["id"], "name": dotted(keys(item)), "from": "RELATION", "to": item["kind"]}
            entries.append(entry | {"input": each.number})
    return entries


def dotted(name: list[str]) -> str:
    def quoted(key: str) -> str:
        return '"' + key.replace('"', '""') + '"' if "." in key or '"' in key else key

    return name[0] if len(name) == 1 else ".".join(map(quoted, name))
