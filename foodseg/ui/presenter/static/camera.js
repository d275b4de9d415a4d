// The camera is on only while its picture is on screen.

export class Camera {
  constructor(video) {
    this.video = video;
  }

  get isOn() {
    return !this.video.hidden;
  }

  async start() {
    if (!navigator.mediaDevices) throw new Error("The camera works only on this computer, or over HTTPS.");
    const video = { facingMode: "environment", width: { ideal: 1280 } };
    this.video.srcObject = await navigator.mediaDevices.getUserMedia({ video }).catch(() => {
      throw new Error("There is no camera, or the browser may not use it.");
    });
    await this.video.play();
    this.video.hidden = false;
  }

  stop() {
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
    Object.assign(this.video, { srcObject: null, hidden: true });
  }

  shoot() {
    const canvas = new OffscreenCanvas(this.video.videoWidth, this.video.videoHeight);
    canvas.getContext("2d").drawImage(this.video, 0, 0);
    this.stop();
    return canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
  }
}
