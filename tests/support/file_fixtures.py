"""File contents built byte by byte, independently of the library's writers."""

import struct
import zlib


def make_png_header(width, height):
    """Return an 8-bit grayscale PNG that declares `width` x `height` pixels and contains no pixel data."""

    def make_chunk(chunk_type, data):
        return struct.pack(">I", len(data)) + chunk_type + data + struct.pack(">I", zlib.crc32(chunk_type + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + make_chunk(b"IHDR", header) + make_chunk(b"IDAT", b"")


def make_model_file(payload, version=1, magic_number=b"\x89FOV\r\n\x1a\n"):
    """Return `payload` between the model file's 20-byte header and its CRC-32."""
    content = magic_number + struct.pack("<IQ", version, len(payload) + 24) + payload
    return content + struct.pack("<I", zlib.crc32(content))


def pack_bytes(content):
    """Return the model file's encoding of a list of bytes."""
    return struct.pack("<Q", len(content)) + content


def pack_image(pixels):
    """Return the model file's encoding of a uint8 array."""
    height, width, channel_count = (*pixels.shape, 1)[:3]
    return struct.pack("<B3i", 0, width, height, channel_count) + pack_bytes(pixels.tobytes())


def pack_records(**payloads):
    """Return the model file's encoding of a list of records."""
    records = (pack_bytes(tag.encode()) + pack_bytes(payload) for tag, payload in payloads.items())
    return struct.pack("<Q", len(payloads)) + b"".join(records)
