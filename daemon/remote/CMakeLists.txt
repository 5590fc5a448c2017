# The shared server's front.
