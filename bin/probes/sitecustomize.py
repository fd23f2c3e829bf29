# Loaded into each Python process of a check. It says which of the watched statements ran;
# src/proof/coverage/probe.ts has the format. No fault of its own may reach the tests.
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


def watch():
    import json
    import re
    from importlib.machinery import SourceFileLoader as Loader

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
    waiting, marked, tool = {}, set(), []

    @quietly
    def on_line(name, line):
        for index in waiting[name].pop(line, ()):
            say("hit", ours[name], index, calling_test())

    def within(code):
        return [inner for inner in code.co_consts if isinstance(inner, type(code))]

    def monitor(code):
        """From Python 3.12 on."""
        monitoring = sys.monitoring
        if not tool:
            tool.append(next(number for number in (4, 3) if monitoring.get_tool(number) is None))
            monitoring.use_tool_id(tool[0], "belay")
            on_event = lambda code, line: on_line(code.co_filename, line) or monitoring.DISABLE
            monitoring.register_callback(tool[0], monitoring.events.LINE, on_event)
        monitoring.set_local_events(tool[0], code, monitoring.events.LINE)
        for inner in within(code):
            monitor(inner)

    @quietly
    def with_marks(loader):
        """Before 3.12 a tracer doubles the time of a suite, so a module is compiled with a call before each statement."""
        path = type(loader) is Loader and in_project(loader.path)
        points = path and plan["files"].get(path)
        if not points:
            return None
        import ast

        tree, hit = ast.parse(loader.get_data(loader.path), loader.path), set()
        places = {}
        for node in ast.walk(tree):
            for block in (getattr(node, field, None) for field in ("body", "orelse", "finalbody")):
                for statement in block if isinstance(block, list) else ():
                    places.setdefault(statement.lineno, []).append((statement, block))
        for index, point in enumerate(points):
            near = [one for one in places.get(point["line"], ()) if one[0].col_offset >= point["column"]]
            if not near:
                say("unknown", path, index)
                continue
            statement, block = min(near, key=lambda one: one[0].col_offset)
            call = ast.parse("%r.__call__(%d)" % (FOLDER, index)).body[0]
            for node in ast.walk(call):
                node.lineno = node.end_lineno = statement.lineno
            block.insert(block.index(statement), call)

        @quietly
        def mark(index):
            if index not in hit:
                hit.add(index)
                say("hit", path, index, calling_test())

        # As a constant it needs no name that a test could replace.
        def filled(value):
            if isinstance(value, type(mark.__code__)):
                return value.replace(co_consts=tuple(map(filled, value.co_consts)))
            return mark if type(value) is str and value == FOLDER else value

        code = filled(compile(tree, loader.path, "exec", dont_inherit=True))
        marked.add(loader.path)
        return code

    def trace(frame, event, _):
        """For a script, which no loader compiles."""
        if frame.f_code.co_filename in waiting:
            on_line(frame.f_code.co_filename, frame.f_lineno if event == "line" else 0)
            return trace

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
        points = () if name in marked else plan["files"].get(path, ())
        # pytest compiles tests itself, and names those that ran.
        if not hasattr(sys, "monitoring") and (is_test(path) or sys.gettrace() not in (None, trace)):
            for index in range(len(points)):
                say("unknown", path, index)
        elif points:
            lines = waiting[name] = {}
            for index, point in enumerate(points):
                for line in range(point["line"], point["lastLine"] + 1):
                    lines.setdefault(line, []).append(index)
            if hasattr(sys, "monitoring"):
                monitor(code)
            else:
                __import__("threading").settrace(trace)
                sys.settrace(trace)

    sys.addaudithook(lambda event, args: on_exec(args[0]) if event == "exec" else None)
    if not hasattr(sys, "monitoring"):
        get_code = Loader.get_code
        Loader.get_code = lambda self, name: with_marks(self) or get_code(self, name)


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
