"""Writes small glTF files."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "png")
    return file.getvalue()


class Gltf:
    def __init__(self):
        self.json, self.bytes = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}, b""

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        start = len(self.bytes)
        self.bytes += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, rows, dtype="f4", **more):
        rows = np.array(rows, dtype)
        shape = "SCALAR" if rows.ndim == 1 else f"VEC{rows.shape[1]}"
        view = self.view(rows.tobytes())
        return self.add(
            "accessors", bufferView=view, componentType=TYPES[dtype], count=len(rows), type=shape, **more
        )

    def square(self, **more):
        attributes = {"POSITION": self.accessor(SQUARE), "TEXCOORD_0": self.accessor(UVS)}
        return {"attributes": attributes, "indices": self.accessor([0, 1, 2, 0, 2, 3], "u2"), **more}

    def texture(self, pixels):
        image = self.add("images", bufferView=self.view(png(pixels)), mimeType="image/png")
        return {"index": self.add("textures", source=image, sampler=self.add("samplers", magFilter=9728))}

    def root(self, **node):
        self.json["scenes"][0]["nodes"].append(self.add("nodes", **node))

    def show(self, *primitives, **node):
        self.root(mesh=self.add("meshes", primitives=list(primitives)), **node)
        return self

    def write(self, path, embed=False):
        buffer = {"byteLength": len(self.bytes)}
        if embed:
            buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(self.bytes).decode()
        elif path.suffix == ".gltf":
            buffer["uri"] = "my%20data.bin"
            (path.parent / "my data.bin").write_bytes(self.bytes)
        text = json.dumps({**self.json, "buffers": [buffer]}).encode()
        if path.suffix == ".glb":
            text += b" " * (-len(text) % 4)
            text = (
                struct.pack("<I4s", len(text), b"JSON")
                + text
                + struct.pack("<I4s", len(self.bytes), b"BIN")
                + self.bytes
            )
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(text)) + text
        path.write_bytes(text)
        return str(path)
