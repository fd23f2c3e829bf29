# Loaded into each Python process of a check. It says which of the watched statements ran;
# src/proof/coverage/probe.ts has the format. No fault of its own may reach the tests.
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


def watch():
    import atexit
    import json
    import re

    with open(os.path.join(FOLDER, "plan.json"), "rb") as file:
        plan = json.loads(file.read())
    root, said, ours = plan["root"] + os.sep, set(), {}
    is_test = re.compile(plan["tests"]).search
    # Tests replace these.
    dumps, real_path, stat = json.dumps, os.path.realpath, os.stat
    open_file, write, close = os.open, os.write, os.close

    def quietly(job):
        def run(*args):
            try:
                return job(*args)
            except Exception:
                return None

        return run

    def say(*event):
        if event not in said:
            said.add(event)
            events = open_file(os.path.join(FOLDER, "events"), os.O_WRONLY | os.O_APPEND)
            write(events, (dumps(event, separators=(",", ":")) + "\n").encode())
            close(events)

    def in_project(name):
        if name not in ours:
            file = real_path(name)
            inside = file.startswith(root) and name.endswith(".py") and "-packages" + os.sep not in file
            ours[name] = file[len(root) :].replace(os.sep, "/") if inside else None
        return ours[name]

    def calling_test():
        frame = sys._getframe()
        while frame:
            path = ours.get(frame.f_code.co_filename)
            if path and is_test(path):
                return path
            frame = frame.f_back
        return ""

    # For each watched file that has been loaded, the statements on each line that has yet to run.
    waiting = {}

    @quietly
    def on_line(name, line):
        for index in waiting[name].pop(line, ()):
            say("hit", ours[name], index, calling_test())
            point = plan["files"][ours[name]][index]
            for other in range(point["line"], point["lastLine"] + 1):
                if waiting[name].get(other) == [index]:
                    del waiting[name][other]

    def monitor(code):
        monitoring = sys.monitoring
        if not tool:
            tool.append(next(number for number in (4, 3) if monitoring.get_tool(number) is None))
            monitoring.use_tool_id(tool[0], "belay")
            on_event = lambda code, line: on_line(code.co_filename, line) or monitoring.DISABLE
            monitoring.register_callback(tool[0], monitoring.events.LINE, on_event)
        monitoring.set_local_events(tool[0], code, monitoring.events.LINE)
        for inner in code.co_consts:
            if isinstance(inner, type(code)):
                monitor(inner)

    tool, wanted = [], set()

    def trace_lines(frame, event, _):
        if frame.f_lineno in waiting[frame.f_code.co_filename]:
            on_line(frame.f_code.co_filename, frame.f_lineno)
            if not any(waiting.values()) and sys.gettrace() is trace_calls:
                sys.settrace(None)
        return trace_lines

    def trace_calls(frame, event, _):
        return trace_lines if (frame.f_code.co_filename, frame.f_code.co_firstlineno) in wanted else None

    def trace(code):
        """Before 3.12 there is one tracer. If coverage.py has it, its data is read as it is saved."""
        if sys.gettrace() not in (None, trace_calls):
            return share_with_coverage()
        import dis
        import threading

        pending = [code]
        for one in pending:
            pending.extend(inner for inner in one.co_consts if isinstance(inner, type(code)))
            if any(line in waiting[code.co_filename] for _, line in dis.findlinestarts(one)):
                wanted.add((one.co_filename, one.co_firstlineno))
        threading.settrace(trace_calls)
        sys.settrace(trace_calls)

    saved = set()

    def share_with_coverage():
        data = sys.modules["coverage"].CoverageData

        def sharing(add):
            def added(self, by_file):
                for name, items in by_file.items():
                    for own in [own for own in waiting if ours[own] == in_project(name)]:
                        saved.add(own)
                        for item in items:
                            on_line(own, item[1] if isinstance(item, tuple) else item)
                return add(self, by_file)

            return added

        if not tool:
            tool.append(data)
            data.add_lines, data.add_arcs = sharing(data.add_lines), sharing(data.add_arcs)

    @quietly
    def on_exec(code):
        name = code.co_filename
        path = in_project(name)
        if not path:
            if "-packages" + os.sep in name and stat(name).st_mtime * 1000 > plan["since"]:
                say("fresh", name)
            return
        say("load", "python", path)
        if path in plan["files"]:
            say("reach", path, calling_test())
            lines = waiting[name] = {}
            for index, point in enumerate(plan["files"][path]):
                for line in range(point["line"], point["lastLine"] + 1):
                    lines.setdefault(line, []).append(index)
            if lines:
                (monitor if hasattr(sys, "monitoring") else trace)(code)

    @quietly
    def on_exit():
        if not hasattr(sys, "monitoring") and sys.gettrace() is not trace_calls:
            for name in set(waiting) - saved:
                for index in {index for indexes in waiting[name].values() for index in indexes}:
                    say("unknown", ours[name], index)

    atexit.register(on_exit)
    sys.addaudithook(lambda event, args: on_exec(args[0]) if event == "exec" else None)


try:
    watch()
except Exception:
    pass

# The user's own sitecustomize comes next, as if this one were not there.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
probe = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError as error:
    sys.modules["sitecustomize"] = probe
    if "sitecustomize" not in str(error):
        raise
