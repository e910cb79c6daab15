from pathlib import Path

from setuptools import find_packages, setup

NAME = "face_perception"
HERE = Path(__file__).parent


def files_in(folder: str, pattern: str) -> list[str]:
    return sorted(f"{folder}/{path.name}" for path in (HERE / folder).glob(pattern))


setup(
    name=NAME,
    version="0.3.2",
    description="Finds, levels and names the faces in front of a robot, on one CPU core.",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"], f"{NAME}.models": ["*.npz", "*.onnx", "*.md"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", files_in("launch", "*.launch.py")),
        (f"share/{NAME}/config", files_in("config", "*.*")),
    ],
    python_requires=">=3.10",  # the node must run on its ROS distribution's own Python
    install_requires=[
        "av>=10",
        "click>=8.0",
        "matplotlib>=3.5",
        "numba>=0.55,<0.70",  # runtime/kernel_cache.py uses its private cache class
        "numpy>=1.21",
        "opencv-python>=4.5.4",
        "pillow>=9.0",
        "pillow-heif>=0.10",
        "platformdirs>=2.5",
        "pygame-ce>=2.2",
        "PyYAML>=5.4",
        "scikit-image>=0.18",
        "scikit-learn>=0.23",
        "scipy>=1.8",
        "threadpoolctl>=3.0",
        "tqdm>=4.57",
    ],
    extras_require={
        "fleet": ["psycopg[binary]>=3.1"],
        "sface": ["huggingface_hub>=0.23", "onnx>=1.16", "onnxruntime>=1.20"],
        "test": ["hypothesis", "pytest", "pytest-xdist", "python-xlib"],
        "train": ["onnx>=1.16", "onnxruntime>=1.20", "torch>=2.2"],
    },
    entry_points={
        "console_scripts": [
            f"face-perception = {NAME}.cli.main:main",
            f"face_perception_node = {NAME}.ros.main:main",
            f"camera_node = {NAME}.ros.main:camera_main",
        ]
    },
    zip_safe=False,
)
