"""Reading and changing the memory. Every change goes through `write.apply`."""
