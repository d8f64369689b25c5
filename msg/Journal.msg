# A batch of messages for the recorder. It is repeated until its Receipt comes, and only then is
# the next one sent.
string run          # as in Turn
uint64 number       # counts the batches from 1
uint8[] messages    # those since the batch before, serialized, so that any world's states fit
uint32[] ends       # for each message: where its bytes end,
int64[] times       # when it was announced, in nanoseconds of the system's clock,
int64[] recorded    # its time in the bag that is replayed, or -1 in a live run,
string[] channels   # its topic, type and quality of service as JSON, or blank for a state,
bool[] other_sheep  # and whether a node that is not ours played the sheep
int64 until         # no later batch has an earlier time
bool last           # the run is over
