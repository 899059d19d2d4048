// Everything is defined by now.

if (settings.isCourse) startCourse();
else start();
