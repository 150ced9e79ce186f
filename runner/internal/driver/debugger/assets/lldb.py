import lldb


def specc_path(frame):
    return frame.GetLineEntry().GetFileSpec().fullpath


def specc_select(debugger, command, result, names):
    """Selects the user's frame when the program has gone wrong."""
    thread = debugger.GetSelectedTarget().GetProcess().GetSelectedThread()
    if not thread.IsValid():
        for line in specc["AtExit"] or ():
            result.AppendMessage("specc: " + line)
        return
    frame = specc_choose(thread.frames, specc_path)
    if frame is None:
        result.AppendMessage(SPECC_NO_SOURCE)
    else:
        debugger.GetCommandInterpreter().HandleCommand("frame select %d" % frame.GetFrameID(), result)


def __lldb_init_module(debugger, names):
    debugger.HandleCommand("command script add -f specc_lldb.specc_select mine")
