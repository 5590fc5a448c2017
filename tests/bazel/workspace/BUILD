cc_binary(
    name = "app",
    srcs = [
        "main.c",
        "report.c",
        "value.c",
    ],
)
