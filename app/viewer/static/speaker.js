// Plays the followed car and its nearest rival. Nothing sounds until `toggle` is called.

import { noise, range } from "./maths.js";
import { RPM_BANDS, soundOf } from "./sound.js";

const CROWD = { open: 0.01, pits: 0.03, grandstand: 0.08, arena: 0.1 };
const GLIDE_S = 0.03;

export class Speaker {
  muted = true;

  constructor(scene, hasSound = true) {
    Object.assign(this, { scene, hasSound });
  }

  toggle() {
    if (!this.hasSound) return;
    this.muted = !this.muted;
    if (!this.audio) this.#build();
    this.audio[this.muted ? "suspend" : "resume"]();
  }

  play(snapshot, followed, running) {
    if (this.muted) return;
    const { cars, past } = snapshot;
    const listener = cars[followed];
    const away = (car) => Math.hypot(cars[car].x_m - listener.x_m, cars[car].y_m - listener.y_m);
    const rivals = range(cars.length).filter((car) => car !== followed);
    const heard = [followed, ...rivals.sort((one, other) => away(one) - away(other)).slice(0, 1)];
    const sounds = heard.map((car) => {
      const before = (past[2] ?? snapshot).cars[car];
      return soundOf(cars[car], before, this.scene.cars[car], listener, this.scene.road);
    });
    sounds.forEach(({ bands, pitchHz, volume }, engine) =>
      this.engines[engine].forEach((voice, band) =>
        this.#set(voice, bands[band] * volume, pitchHz),
      ),
    );
    const [own] = sounds;
    this.#set(this.turbo, 0.03 * own.spool, 1500 + 3500 * own.spool);
    this.#set(this.blowOff, 0.5 * own.blowOff);
    this.#set(this.screech, 1.5 * own.screech);
    this.#set(this.crowd, 4 * CROWD[own.ambience]);
    this.#set(this.master, running ? 0.25 : 0);
  }

  #set({ gain, source }, level, hertz) {
    gain.gain.setTargetAtTime(level, this.audio.currentTime, GLIDE_S);
    if (hertz) source.frequency.setTargetAtTime(hertz, this.audio.currentTime, GLIDE_S);
  }

  #build() {
    const audio = (this.audio = new AudioContext());
    this.master = { gain: new GainNode(audio, { gain: 0 }) };
    this.master.gain.connect(audio.destination);
    const voice = (source, filter) => {
      const gain = new GainNode(audio, { gain: 0 });
      source.connect(new BiquadFilterNode(audio, filter)).connect(gain).connect(this.master.gain);
      source.start();
      return { source, gain };
    };
    const buffer = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
    buffer.copyToChannel(
      Float32Array.from(range(buffer.length), (at) => 2 * noise(at) - 1),
      0,
    );
    const hiss = (frequency, Q) =>
      voice(new AudioBufferSourceNode(audio, { buffer, loop: true }), {
        type: "bandpass",
        frequency,
        Q,
      });
    // A higher band lets more of the harmonics through.
    const band = (index) =>
      voice(new OscillatorNode(audio, { type: "sawtooth" }), { frequency: 350 * 1.6 ** index });
    this.engines = range(2).map(() => range(RPM_BANDS).map(band));
    this.turbo = voice(new OscillatorNode(audio), { frequency: 8000 });
    [this.blowOff, this.screech, this.crowd] = [hiss(4000, 1), hiss(1300, 14), hiss(500, 0.6)];
  }
}
