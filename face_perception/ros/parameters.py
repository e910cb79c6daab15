"""The settings as ROS parameters."""

from collections.abc import Callable
from dataclasses import Field, fields
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from face_perception.errors import FacePerceptionError
from face_perception.ros.rclpy_internals import parameter_overrides
from face_perception.settings import ROS_OWN_PARAMETERS, Settings, limits_of, without_password


def given_parameters(node: Node) -> dict[str, Any]:
    """Those that the node was started with, apart from ROS's own."""
    given = parameter_overrides(node)
    return {name: given[name] for name in given if not name.startswith(ROS_OWN_PARAMETERS)}


def declare_settings(node: Node, on_change: Callable[[dict[str, Any]], None]) -> Settings:
    """`on_change` refuses a change by raising."""
    settings = Settings.from_mapping(given_parameters(node))
    for setting in fields(settings):
        value = getattr(settings, setting.name)
        if setting.metadata.get("secret"):  # anyone on the network can read a parameter
            value = without_password(value)
        node.declare_parameter(setting.name, value, _descriptor(setting), ignore_override=True)

    def change(parameters: list[Parameter]) -> SetParametersResult:
        try:
            on_change({p.name: p.value for p in parameters if p.name in vars(settings)})
        except FacePerceptionError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)
    return settings


def _descriptor(setting: "Field[Any]") -> ParameterDescriptor:
    is_float = isinstance(setting.default, float)
    descriptor = ParameterDescriptor(
        description=setting.metadata["help"],
        additional_constraints=limits_of(setting.metadata),
        read_only=not setting.metadata["live"],
        dynamic_typing=is_float,  # so that 1 serves for 1.0
    )
    if "range" in setting.metadata:
        low, high = setting.metadata["range"]
        if is_float:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor
