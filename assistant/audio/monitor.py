"""The process that records what an output plays, through PulseAudio or PipeWire.

It reads one line, the name of the output's monitor. Then it writes mono float32 samples at 16 kHz until that fails.
It is a process because a read from the sound server cannot be interrupted.
"""

import ctypes
import sys

_RATE, _BLOCK_BYTES = 16_000, 4 * 1280
_RECORD, _FLOAT32_LITTLE_ENDIAN, _SERVERS_CHOICE = 2, 5, 0xFFFFFFFF


def _record(source: bytes) -> None:
    pulse = ctypes.CDLL("libpulse-simple.so.0")
    pulse.pa_simple_new.restype = ctypes.c_void_p
    sample_format = (ctypes.c_uint32 * 3)(_FLOAT32_LITTLE_ENDIAN, _RATE, 1)
    # The last is how much is sent at once. The server's own choice is two seconds.
    buffering = (ctypes.c_uint32 * 5)(*[_SERVERS_CHOICE] * 4, _BLOCK_BYTES)
    stream = pulse.pa_simple_new(None, b"Assistant", _RECORD, source, b"Meeting", sample_format, None, buffering, None)
    block = ctypes.create_string_buffer(_BLOCK_BYTES)
    while stream and pulse.pa_simple_read(ctypes.c_void_p(stream), block, ctypes.c_size_t(_BLOCK_BYTES), None) == 0:
        sys.stdout.buffer.write(block.raw)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    if monitor := sys.stdin.buffer.readline().strip():
        _record(monitor)
