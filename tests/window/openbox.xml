<?xml version="1.0" encoding="UTF-8"?>
<!-- No mouse bindings. With them, each click waits for Openbox, and on a busy machine a later key can overtake it. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <mouse/>
</openbox_config>
