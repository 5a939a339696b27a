"""The confirmatory findings under other reasonable choices. Nothing here changes the verdict."""
