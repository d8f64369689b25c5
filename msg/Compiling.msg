# A node is compiling, as it does once after an install. Latched, and repeated as the work goes on.
string run    # as in Turn
string node   # its name, such as dog
bool busy     # false after each kernel, though another may follow at once
bool thinking # instead: its controller or its sheep have been at work for long, and still are
