"""Write a container image that holds one static program, with no container engine.

Usage: image.py PROGRAM ARCHITECTURE VERSION OUTPUT

The output is an OCI image layout in a tar file. It also has the manifest that older versions of
docker load look for. The same program gives the same bytes.
"""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path

# This is the id that distroless images and most Kubernetes policies use for "not root".
USER = 65532
MEDIA_TYPE = "application/vnd.oci.image."
LICENSE = Path(__file__).parent.parent / "LICENSE"


def tar(files: dict[str, tuple[int, bytes | None]]) -> bytes:
    """Pack files, each given by its mode and its content. A folder has no content."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, (mode, content) in files.items():
            entry = tarfile.TarInfo(name)
            entry.mode = mode
            entry.type = tarfile.DIRTYPE if content is None else tarfile.REGTYPE
            entry.size = len(content or b"")
            archive.addfile(entry, io.BytesIO(content or b""))
    return packed.getvalue()


def root_of(program: bytes) -> bytes:
    return tar(
        {
            "LICENSE": (0o644, LICENSE.read_bytes()),
            "bin": (0o755, None),
            "bin/tracekit": (0o755, program),
            "data": (0o1777, None),
            "etc": (0o755, None),
            "etc/group": (0o644, f"tracekit:x:{USER}:\n".encode()),
            "etc/passwd": (0o644, f"tracekit:x:{USER}:{USER}::/tmp:\n".encode()),
            "tmp": (0o1777, None),
        }
    )


def digest(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def path_of(content: bytes) -> str:
    return "blobs/" + digest(content).replace(":", "/")


def descriptor(kind: str, content: bytes) -> dict[str, object]:
    return {
        "mediaType": MEDIA_TYPE + kind,
        "digest": digest(content),
        "size": len(content),
    }


def encode(value: object) -> bytes:
    return json.dumps(value).encode()


def image_of(program: bytes, architecture: str, version: str) -> bytes:
    platform = {"architecture": architecture, "os": "linux"}
    root = root_of(program)
    layer = gzip.compress(root, compresslevel=6, mtime=0)
    settings = {
        "User": f"{USER}:{USER}",
        "Entrypoint": ["/bin/tracekit"],
        # The cache is under the home folder, so a read-only root needs only /tmp to be writable.
        "Env": ["PATH=/bin", "HOME=/tmp"],
        "WorkingDir": "/data",
        "Labels": {
            "org.opencontainers.image.title": "tracekit",
            "org.opencontainers.image.version": version,
            "org.opencontainers.image.licenses": "Apache-2.0",
        },
    }
    layers = {"type": "layers", "diff_ids": [digest(root)]}
    config = encode({**platform, "config": settings, "rootfs": layers})
    manifest = encode(
        {
            "schemaVersion": 2,
            "mediaType": MEDIA_TYPE + "manifest.v1+json",
            "config": descriptor("config.v1+json", config),
            "layers": [descriptor("layer.v1.tar+gzip", layer)],
        }
    )
    names = {
        "org.opencontainers.image.ref.name": version,
        "io.containerd.image.name": f"docker.io/library/tracekit:{version}",
    }
    listed = descriptor("manifest.v1+json", manifest)
    listed |= {"platform": platform, "annotations": names}
    for_docker = {
        "Config": path_of(config),
        "RepoTags": [f"tracekit:{version}"],
        "Layers": [path_of(layer)],
    }
    files = {
        "oci-layout": encode({"imageLayoutVersion": "1.0.0"}),
        "index.json": encode({"schemaVersion": 2, "manifests": [listed]}),
        "manifest.json": encode([for_docker]),
    }
    files |= {path_of(blob): blob for blob in (layer, config, manifest)}
    return tar({name: (0o644, content) for name, content in files.items()})


def main() -> None:
    program, architecture, version, output = sys.argv[1:]
    image = image_of(Path(program).read_bytes(), architecture, version)
    Path(output).write_bytes(image)


if __name__ == "__main__":
    main()
