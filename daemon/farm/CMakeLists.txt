# The farm client.
