// Channels. This is the quick way, for one that is open and has no fiber asleep on it. The rest is in
// src/stdlib/sync/channel.rs, which knows the order of the variables. The scheduler sets `is_special` to send
// a fiber that way, and so to sleep, when many are idle.

// A queue from fiber to fiber, or worker to worker, that holds `capacity` items. With 0, `send` waits for a receiver.
final class channel (val capacity = 0) {
  // `items` is a ring that grows up to `room`.
  priv var items = [1 : nil], first = 0, count = 0, taken = 0, is_special = 0, core = nil;
  priv val room = builtin.channel_room (capacity);
  priv fun self {}

  // Waits for room and adds `item`. Raises `eof` if the channel is closed.
  fun send (item) {
    var number = 0;
    try {
      wait (count < room || is_special)
        if (count < #items && !is_special) {
          val place = first + count;
          items[place < #items ? place : place - #items] = item;
          count++;
          number = taken + count;
        }
      if (number == 0) number = builtin.channel_send (self, item);
      if (capacity == 0) {
        wait (taken >= number || is_special);
        if (taken < number) builtin.channel_await (self, number);
      }
    } catch (except) {
      builtin.channel_give_up (self, number);
      throw e;
    }
  }

  // Waits for an item and gives it. Raises `eof` if the channel is closed and empty.
  fun receive {
    var item = nil, is_taken = 0;
    wait (count > 0 || is_special)
      if (count > 0 && !is_special) {
        item = items[first];
        items[first] = nil;
        first = first + 1 < #items ? first + 1 : 0;
        count--;
        taken++;
        is_taken = 1;
      }
    if (is_taken) return item;
    try {
      return builtin.channel_receive (self);
    } catch (except) {
      builtin.channel_give_up (self, 0);
      throw e;
    }
  }

  fun next { receive (); }

  // Lets nothing more be sent. What it holds can still be received.
  fun close { builtin.channel_close (self); }
}

// Waits for the first of `channels` that has an item, and gives `[channel, item]`, or nil after `timeout` seconds.
fun select (channels, timeout = nil) {
  try {
    return builtin.channel_select (channels, timeout);
  } catch (except) {
    builtin.channels_give_up (channels);
    throw e;
  }
}
