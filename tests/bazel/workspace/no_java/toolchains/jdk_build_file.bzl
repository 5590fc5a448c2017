"""No Java."""

JDK_BUILD_TEMPLATE = ""
