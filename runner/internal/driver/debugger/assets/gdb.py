import itertools

import gdb

SPECC_NO_VARIABLES = "specc: the debug information of this file has no variables. Add -g to its flags, or set `project.type: debug`."
SPECC_NO_STOP = (
    "specc: the program failed with no report and no crash. Set a breakpoint, and type `run`. "
    "If it forks for its tests, type `set follow-fork-mode child` first."
)


def specc_frames():
    frame = gdb.newest_frame()
    try:
        while frame is not None:
            yield frame
            frame = frame.older()
    except gdb.error:
        return


def specc_path(frame):
    """gdb falls back on a file's name alone, and so may take the user's abort.c for the C library's."""
    table, library = frame.find_sal().symtab, gdb.solib_name(frame.pc())
    if table is None or table.filename.startswith("/rustc/") or library and not specc_is_projects(library):
        return None
    return table.fullname()


def specc_has_only_known_reports():
    """Has specc read the log, where it has the runtimes write one, and shows what is new there."""
    if not specc["Question"]:
        return False
    os.mkfifo(specc["Question"])
    with open(specc["Question"], encoding="utf-8") as pipe:
        answer = json.load(pipe)
    gdb.write(answer["Text"])
    return answer["OnlyKnown"]


class SpeccStop(gdb.Breakpoint):
    """A breakpoint that takes none of the user's numbers."""

    def __init__(self, *place, **options):
        super().__init__(*place, internal=True, **options)
        self.silent = True


class SpeccReport(SpeccStop):
    def stop(self):
        # specc's hook copies the start of gcc's UBSan report to the log, and the end is still to come.
        if any(frame.name() == "__ubsan_on_report" for frame in itertools.islice(specc_frames(), 3)):
            return False
        return not specc_has_only_known_reports()


class SpeccGoRace(SpeccStop):
    """Go's race detector has a stack of its own, so this stops where it returns to the goroutine's."""

    def stop(self):
        if specc_has_only_known_reports():
            return False
        call = gdb.lookup_static_symbol("racecall")
        if call is None:
            return True
        code = gdb.block_for_pc(int(call.value().address))
        instructions = gdb.selected_inferior().architecture().disassemble(code.start, code.end - 1)
        back = [each["addr"] for each in instructions if each["asm"].startswith("ret")]
        if not back:
            return True
        SpeccStop("*%d" % back[-1], temporary=True).thread = gdb.selected_thread().global_num
        return False


class SpeccShow:
    """Selects the user's frame when the program has gone wrong, and leaves the user's own stops alone."""

    def __init__(self):
        self.stopped = False
        gdb.events.stop.connect(self.stop)
        gdb.events.exited.connect(self.exited)

    def stop(self, event):
        ours = any(isinstance(point, SpeccStop) for point in getattr(event, "breakpoints", ()))
        # valgrind and GoogleTest stop with SIGTRAP, which an event does not tell from the end of a step.
        trapped = type(event) is gdb.StopEvent and "SIGTRAP" in gdb.execute("info program", to_string=True)
        if not (ours or trapped or isinstance(event, gdb.SignalEvent)):
            return
        frame = specc_choose(specc_frames(), specc_path)
        if trapped and frame is None:  # so does a stub, when gdb connects
            return
        self.stopped = True
        if frame is None:
            gdb.write(SPECC_NO_SOURCE + "\n")
        else:
            frame.select()
        # gdb has shown the innermost frame, unless the stop is one of specc's.
        if ours or frame is not None and frame != gdb.newest_frame():
            gdb.execute("frame")
        if frame is not None and os.path.abspath(specc_path(frame)) in (specc["LinesOnly"] or ()):
            gdb.write(SPECC_NO_VARIABLES + "\n")
        if specc["AtReport"] and (ours or trapped):
            gdb.write("specc: %s\n" % specc["AtReport"])

    def exited(self, event):
        specc_has_only_known_reports()
        if not self.stopped and hasattr(event, "exit_code"):
            if event.exit_code != 0:
                gdb.write(SPECC_NO_STOP + "\n")
            for line in specc["AtExit"] or ():
                gdb.write("specc: %s\n" % line)
        self.stopped = False


SpeccShow()
for specc_function in specc["Stops"] or ():
    specc_kind = {"__sanitizer_report_error_summary": SpeccReport, "__tsan_on_report": SpeccGoRace}.get(specc_function, SpeccStop)
    # This way gdb does not complain of a function that a library has yet to bring.
    gdb.execute("python specc_kind(function=specc_function)", to_string=True)
gdb.set_convenience_variable("specc", 1)
