"""The implementation of the methods of `Recognizer`: validate the arguments, call the core, convert its result."""
