// Everything is defined by now.

if (byBeats) startAtAddress();
else start();
