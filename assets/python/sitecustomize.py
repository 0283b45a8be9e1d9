"""Connects Numba to cudalab. Python imports this before the script that cudalab starts.

The driver alone learns too little: Numba hands it machine code with no PTX and no lines, and
a stack of C calls does not show which line of Python asked for memory.
"""

from __future__ import annotations

import ctypes
import dis
import functools
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import CodeType, FrameType, ModuleType
from typing import Any

# The simulator's driver, or on a GPU the recorder, which is only for the script's first process.
IS_SIMULATED = "CUDALAB_RUNTIME" in os.environ
LIBRARY = (os.environ.get if IS_SIMULATED else os.environ.pop)("CUDALAB_LIBRARY", "")
NOT_THE_USERS = ("numba.", "numba_cuda.", "cuda.", __name__, "weakref", "contextlib")

parts_of_cubin: dict[bytes, list[Any]] = {}
functions: dict[int, Any] = {}


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(LIBRARY)


def is_on_gpu() -> bool:
    return hasattr(library(), "cudalab_before_launch")


def around(owner: object, name: str, watcher: Callable[..., Any]) -> None:
    """Makes owner.name(...) call watcher(original, ...), which no traceback shows."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*args: Any, **keywords: Any) -> Any:
        try:
            return watcher(functools.partial(original, *args, **keywords), *args)
        except BaseException as error:
            while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
                error.__traceback__ = error.__traceback__.tb_next
            raise

    setattr(owner, name, wrapper)


def frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


@functools.cache
def next_step(code: CodeType, offset: int) -> tuple[str, object]:
    step = next(step for step in dis.get_instructions(code) if step.offset > offset)
    return step.opname, step.argval


def variable_taking(frame: FrameType) -> str:
    """The variable that is to take the result of the call that the frame is making."""
    step, name = next_step(frame.f_code, frame.f_lasti)
    if step.startswith("STORE_") and name:
        return str(name[0] if isinstance(name, tuple) else name)
    return variable_taking(frame.f_back) if step == "RETURN_VALUE" and frame.f_back else ""


def variable_holding(frame: FrameType, value: object) -> str:
    known = [*frame.f_locals.items(), *frame.f_globals.items()]
    return next((name for name, held in known if held is value), "")


def tell_caller(name_in: Callable[[FrameType], str]) -> None:
    """Tells the script's line, and the name for what is allocated there."""
    for frame in frames():
        if not frame.f_globals.get("__name__", "").startswith(NOT_THE_USERS):
            file = os.fsencode(frame.f_code.co_filename)
            library().cudalab_called_from(file, frame.f_lineno, name_in(frame).encode())
            return


def tell_allocated(address: int, size: int) -> None:
    library().cudalab_allocated(ctypes.c_uint64(address), ctypes.c_uint64(size))


def on_call(call: Callable[[], Any], *_: Any) -> Any:
    tell_caller(lambda _: "")
    return call()


def on_allocation(call: Callable[[], Any], size: int, *_: Any) -> Any:
    tell_caller(variable_taking)
    status, address = call()
    if is_on_gpu() and not status:
        tell_allocated(int(address), size)
    return status, address


def on_array_argument(call: Callable[[], Any], array: Any, *_: Any) -> Any:
    """Numba copies an array of the host's to the device, for this one launch."""
    name_in = functools.partial(variable_holding, value=array)
    tell_caller(name_in)
    view, is_copy = call()
    if is_on_gpu() and is_copy:
        tell_caller(name_in)
        tell_allocated(view.ptr, view.size * view.dtype.itemsize)
    return view, is_copy


def on_elapsed_time(call: Callable[[], Any], first: Any, second: Any) -> Any:
    status, milliseconds = call()
    if status:
        return status, milliseconds
    time = ctypes.c_float(milliseconds)
    events = [ctypes.c_void_p(int(event)) for event in (first, second)]
    library().cudalab_leave_out_pauses(ctypes.byref(time), *events)
    return status, time.value


def on_link(call: Callable[[], Any], linker: Any) -> Any:
    from cuda.core import Linker

    cubin = call()
    parts = [part for part in linker._object_codes if part.code_type != "ltoir"]
    if optimized := [part for part in linker._object_codes if part.code_type == "ltoir"]:
        parts.append(Linker(*optimized, options=linker._get_linker_options(ptx=True)).link("ptx"))
    if is_on_gpu():
        parts_of_cubin[cubin.code] = parts
    else:
        for part in parts:
            library().cudalab_made_from(cubin.code, part.code, ctypes.c_size_t(len(part.code)))
    return cubin


def on_function(call: Callable[[], Any], *_: Any) -> Any:
    function = call()
    functions[int(function.handle)] = function
    return function


def on_gpu_launch(call: Callable[[], Any], stream: Any, config: Any, kernel: Any, *args: Any) -> None:
    function = functions[int(kernel.handle)]
    cubin = function.module.object_code.code
    ptx = [part.code for part in parts_of_cubin.get(cubin, []) if part.code_type == "ptx"]
    # Numba passes addresses and sizes as int, and all else but a bool in a type of ctypes.
    values = [arg if hasattr(arg, "_type_") else ctypes.c_int64(int(arg)) for arg in args]
    shape = (*config.grid, *config.block, config.shmem_size, function.attrs.regs)
    seen = library().cudalab_before_launch(
        ctypes.c_void_p(int(kernel.handle)),
        function.name.encode(),
        (ctypes.c_uint64 * len(shape))(*shape),
        ctypes.c_void_p(int(stream.handle)),
        config.is_cooperative,
        cubin,
        ctypes.c_size_t(len(cubin)),
        (ctypes.c_char_p * (len(ptx) + 1))(*ptx),
        (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values)),
    )
    has_failed = True
    try:
        call()
        has_failed = False
    finally:
        library().cudalab_after_launch(seen, has_failed)


def on_dispatcher(call: Callable[[], Any], dispatcher: Any, *_: Any) -> None:
    call()
    if not dispatcher.targetoptions.get("debug"):
        # With lines, link-time optimization fails for a kernel that links CUDA C++, as many of NumPy's functions do.
        dispatcher.targetoptions.update(lineinfo=True, lto=False)


def on_shared_array(call: Callable[[], str], *_: Any) -> str:
    """Gives it the symbol that C++ would give a function's variable, so findings can name it."""
    symbol = call()
    steps = (frame.f_locals["inst"] for frame in frames() if frame.f_code.co_name == "lower_inst")
    name = getattr(getattr(next(steps, None), "target", None), "unversioned_name", "")
    is_plain = name.isidentifier() and name.isascii()
    return f"_ZZ{len(symbol)}{symbol}E{len(name)}{name}" if is_plain else symbol


def on_c_return_type(call: Callable[[], Any], _: Any, result: Any) -> Any:
    """Numba makes a pointer of void. Without link-time optimization, that does not link with a function of C."""
    from llvmlite import ir

    return ir.VoidType() if str(result) == "none" else call()


def on_c_return(call: Callable[[], Any], _: Any, builder: Any, *__: Any) -> Any:
    return builder.ret_void() if str(builder.function.ftype.return_type) == "void" else call()


def on_c_call(call: Callable[[], Any], convention: Any, _: Any, callee: Any, *__: Any) -> Any:
    status, value = call()
    return status, convention.context.get_dummy_value() if str(callee.ftype.return_type) == "void" else value


def watch_conventions(callconv: Any) -> None:
    around(callconv.CUDACABICallConv, "get_return_type", on_c_return_type)
    around(callconv.CUDACABICallConv, "return_value", on_c_return)
    around(callconv.CUDACABICallConv, "call_function", on_c_call)


def watch_driver(driver: Any) -> None:
    around(driver._Linker, "complete", on_link)
    for name in dir(driver.binding):
        if name in ("cuMemAlloc", "cuMemAllocManaged", "cuMemHostAlloc"):
            around(driver.binding, name, on_allocation)
        elif name.startswith(("cuMem", "cuStream", "cuEvent", "cuCtxSynchronize")):
            around(driver.binding, name, on_call)
    if is_on_gpu():
        around(driver.binding, "cuEventElapsedTime", on_elapsed_time)
        around(driver.CudaPythonModule, "get_function", on_function)


def watch_dispatcher(dispatcher: Any) -> None:
    around(dispatcher, "launch", on_gpu_launch if is_on_gpu() else on_call)
    around(dispatcher.CUDADispatcher, "__init__", on_dispatcher)
    # The script has not asked for lines, and has none for a lambda or for what @vectorize generates.
    warnings.filterwarnings("ignore", "(?s).*Could not find source for function")
    # What Numba's cache holds has neither PTX nor lines.
    dispatcher.CUDADispatcher.enable_caching = lambda _: None


WATCHED: dict[str, Callable[[Any], None]] = {
    "numba.cuda.cudadrv.driver": watch_driver,
    "numba.cuda.cudadrv.devicearray": lambda module: around(module, "_to_strided_memory_view", on_array_argument),
    "numba.cuda.core.callconv": watch_conventions,
    "numba.cuda.dispatcher": watch_dispatcher,
    "numba.cuda.cudaimpl": lambda module: around(module, "_get_unique_smem_id", on_shared_array),
}


class Finder:
    """Leaves the import of Numba to the script, which may set variables for it first."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: ModuleType | None = None, /) -> ModuleSpec | None:
        def on_import(call: Callable[[], None], module: ModuleType) -> None:
            call()
            WATCHED[name](module)

        spec = PathFinder.find_spec(name, path) if name in WATCHED else None
        if spec:
            around(spec.loader, "exec_module", on_import)
        return spec


if LIBRARY:
    os.environ.setdefault("CUDALAB_FIRST_PROCESS", str(os.getpid()))
    if not IS_SIMULATED:
        library()  # now, so that it knows a forked child from its parent
    sys.meta_path.insert(0, Finder)

# This file stands in front of the installation's own one.
sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
with suppress(ImportError):
    __import__(__name__)
sys.modules.setdefault(__name__, this)
