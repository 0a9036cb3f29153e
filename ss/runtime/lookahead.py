"""Guides the scout: tells it the answers that have arrived, and queues the calls that are safe to start early."""

import math
import os
from collections import Counter
from contextlib import suppress
from functools import lru_cache

from ss.lang.diagnostics import Fatal, Problem, Span
from ss.lang.effects import AskModel, Effect, Signature, UseTool
from ss.lang.values import Value, to_text
from ss.runtime.calls import CallPool
from ss.runtime.hazards import Places, Writes
from ss.runtime.journal.entries import EffectRequest
from ss.runtime.recorder import Recorder
from ss.stdlib.files.bounds import OutOfBounds
from ss.vm.addresses import Address
from ss.vm.machine import Machine
from ss.vm.scout.registers import Enough, Unknown
from ss.vm.scout.scout import Scout

_CALLS_AHEAD = 4  # for each job
_STEPS, _STEPS_A_CALL = 2_000, 100
_LARGEST_PEEK = 20_000_000
_TAKE_ANY_VALUE = ("", ".txt", ".md", ".log")  # files of other kinds may need rows, or refuse a text


class Lookahead:
    """The scout's Guide for one run, which fills the CallPool's prefetch queue."""

    def __init__(self, machine: Machine, calls: CallPool, recorder: Recorder) -> None:
        self._machine = machine
        self._scout = Scout(machine)
        self._calls = calls
        self._recorder = recorder
        self._places = Places(recorder.session.settings.folder)
        self._peeked: dict[str, Value] = {}
        self._may_write = lru_cache(1024)(self._is_writable)

    def scan(self) -> None:
        """Run the scout once to queue prefetches, and cancel those that the run has passed or that have changed."""
        self._writes = Writes(self._places)
        self._room = _CALLS_AHEAD * self._calls.jobs
        self._affordable = self._recorder.calls_left()
        self._repeats = Counter[str]()
        self._met: dict[Address, str] = {}
        self._peeks: dict[str, Value] = {}
        self._scout.scan(self, _STEPS + _STEPS_A_CALL * self._room)
        self._peeked = self._peeks
        now = self._machine.address
        for key, call in list(self._calls.started.items()):
            if call.request.address < now or self._met.get(call.request.address, key) != key:
                self._calls.drop(key)
                if isinstance(call.request.effect, UseTool):  # nothing would notice it going stale
                    self._recorder.journal.forget(call.request)

    def meet(self, address: Address, effect: Effect, span: Span, held_back: bool) -> Value:
        if isinstance(effect, UseTool) and not effect.tool.access.slow:
            return self._local(address, effect, span)
        request = EffectRequest.of(address, effect, span)
        self._met[address] = request.key
        self._use_room()
        if isinstance(effect, UseTool):
            self._writes.add_call(effect)
        repeat = self._repeats[request.digest]
        self._repeats[request.digest] += 1
        if call := self._calls.started.get(request.key):
            if call.done and isinstance(call.error, Problem):
                found = call.error.diagnostic  # a copy, or the scout would give the VM's error its line
                raise (Fatal if isinstance(call.error, Fatal) else Problem)(found.title, found.hint)
            if call.done and not call.error:
                return call.value
        elif known := self._recorder.known(request, repeat):
            return known.result()
        elif self._may_start(effect) and not held_back:
            self._calls.queue.append(request)
        raise Unknown

    def accepts(self, tool: Signature, known: dict[str, Value]) -> bool:
        access = tool.access
        if access.content != "data" or access.through not in known:
            return access.shown
        path = to_text(known[access.through])
        return os.path.splitext(path)[1].lower() in _TAKE_ANY_VALUE and self._may_write(path)

    def _is_writable(self, path: str) -> bool:
        try:
            self._recorder.session.files.target(path)
        except (Problem, OSError, ValueError):
            return False
        return True

    def expect(self, tool: Signature | None, paths: list[list[str | None]], certain: bool) -> None:
        if tool is None:
            self._spend()
        elif tool.access.scout == "stop":
            raise Enough
        else:
            self._writes.add(tool, paths)
        if certain and (tool is None or tool.access.slow):
            self._use_room()

    def _use_room(self) -> None:
        self._room -= 1
        if self._room < 0:
            raise Enough

    def _spend(self) -> None:
        """Count an infer against the spending limits, so that the calls they allow go to the earliest lines."""
        self._affordable -= 1
        if self._affordable < 0:
            raise Enough

    def _may_start(self, effect: Effect) -> bool:
        if isinstance(effect, AskModel):
            self._spend()
            return self._recorder.performer.model(effect.model).jobs > 1
        return effect.tool.access.scout == "prefetch" and not self._writes.may_change(effect)

    def _local(self, address: Address, call: UseTool, span: Span) -> Value:
        if call.tool.access.scout == "stop":
            raise Enough
        if call.tool.access.shown:
            return None
        if call.tool.access.scout != "peek":
            if call.tool.access.content and call.path and not self._may_write(call.path):
                raise Enough
            self._writes.add_call(call)
            raise Unknown
        if call.tool.access.reads != "files":
            return self._recorder.performer.peek(call)
        place = self._places.of(call.path or "")
        if self._writes.may_change_file(place):
            raise Unknown
        if len(self._peeks) >= 2 * _CALLS_AHEAD * self._calls.jobs:
            raise Enough
        key = EffectRequest.of(address, call, span).key
        self._peeks[key] = self._peeked[key] if key in self._peeked else self._peek(place, call)
        return self._peeks[key]

    def _peek(self, place: str, call: UseTool) -> Value:
        """Read a file early, unless it is large or is a pipe or device, which would use up what the VM is to read."""
        size = math.inf
        with suppress(OSError, ValueError):
            size = os.path.getsize(place) if os.path.isfile(place) or os.path.isdir(place) else size
        if size > _LARGEST_PEEK and os.path.lexists(place):
            raise Unknown
        try:
            return self._recorder.performer.peek(call)
        except OutOfBounds:  # the person may yet allow it
            raise Enough from None

    def vm_uses(self, call: UseTool) -> None:
        """Note a call that the VM is about to make, and drop the prefetched reads that it may make stale."""
        writes = Writes(self._places)
        writes.add_call(call)
        if not writes:
            return

        def stale(request: EffectRequest) -> bool:
            read = request.effect
            return isinstance(read, UseTool) and read.tool.access.only_reads and writes.may_change(read)

        if any(map(stale, self._calls.queue)):
            self._calls.queue.clear()
        for request in [each.request for each in self._calls.started.values() if stale(each.request)]:
            self._calls.drop(request.key)
            self._recorder.journal.forget(request)
